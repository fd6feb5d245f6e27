from .beginnings import Empty as Empty, Ordered as Ordered, Random as Random
from .encodings import Bits as Bits, Discrete as Discrete, Permutation as Permutation, Subset as Subset
from .moves import Exchange as Exchange, Flip as Flip, Insert as Insert, Reverse as Reverse, Swap as Swap
from .number_files import NumberFile as NumberFile
from .pricing import Moves as Moves
from .ruins import (
    AtRandom as AtRandom,
    Greedy as Greedy,
    Ruin as Ruin,
    Scattered as Scattered,
    Stretch as Stretch,
)
