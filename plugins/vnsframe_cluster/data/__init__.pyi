from .dataset import Dataset as Dataset
from .loading import load as load, load_table as load_table, naming as naming
from .readers.unpacking import read_bytes as read_bytes
from .roles import coordinate_columns as coordinate_columns
from .table import Table as Table
from .table_options import TableOptions as TableOptions
