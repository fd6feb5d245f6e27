from .dataset import Dataset as Dataset
from .loading import load as load
from .table_options import TableOptions as TableOptions
