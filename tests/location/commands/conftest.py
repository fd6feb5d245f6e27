import pytest

FILES = {
    "towns": "town,lat,lon,people\nLeeds,53.8,-1.55,800\nYork,53.96,-1.08,200\n"
    "Bath,51.38,-2.36,90\nWells,51.21,-2.65,10\n",
    "depots": "depot,lon,lat,open,rent,room\nWakefield,-1.5,53.68,no,50,900\nBristol,-2.59,51.45,,70,900\n"
    "Dover,1.31,51.13,yes,10,900\n",
    "line": "name,x,y,people,age\na,0,0,5,90\nb,1,0,1,10\nc,2,0,1,50\nd,10,0,1,20\ne,30,0,2,70\n",
    "half": "lat,lon\n50,1\n51,\n",
    "times": "from,to,minutes\nann,North,4\nann,South,9\nbob,South,2\ncy,East,1\ndi,South,3\n",
}


@pytest.fixture(autouse=True)
def files(tmp_path):
    for name, text in FILES.items():
        (tmp_path / f"{name}.csv").write_text(text)
