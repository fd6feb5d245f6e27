from .files import replacing as replacing, to_json as to_json, write_atomically as write_atomically
from .keywords import with_flags as with_flags
from .locked_folder import LockedFolder as LockedFolder
from .pages import fill_page as fill_page
from .progress_bars import progress_bar as progress_bar
from .style import (
    PALETTE as PALETTE,
    axes_or_new as axes_or_new,
    data_address as data_address,
    image as image,
    styled as styled,
)
from .text import (
    FORMULA as FORMULA,
    counted as counted,
    format_cell as format_cell,
    format_number as format_number,
    listed as listed,
    percent as percent,
    printable as printable,
)
from .versions import RESULT as RESULT, Format as Format
