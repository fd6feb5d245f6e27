"""The methods that the HC_VNS paper compares with."""
