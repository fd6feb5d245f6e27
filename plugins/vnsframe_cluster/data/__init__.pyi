from .dataset import Dataset as Dataset, load as load
from .frames import FrameEncoder as FrameEncoder
from .table_options import TableOptions as TableOptions
