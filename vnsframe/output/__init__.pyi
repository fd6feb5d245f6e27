from .files import replacing as replacing, to_json as to_json, write_atomically as write_atomically
from .locked_folder import LockedFolder as LockedFolder
from .pages import fill_page as fill_page
from .style import PALETTE as PALETTE, data_address as data_address, image as image, styled as styled
from .text import (
    FORMULA as FORMULA,
    format_cell as format_cell,
    format_number as format_number,
    listed as listed,
    printable as printable,
)
from .versions import RESULT as RESULT, Format as Format
