"""The methods that the HC_VNS paper compares with. Their own papers were not at hand, so these are reconstructions."""

from typing import TYPE_CHECKING

from vnsframe import lazy

if TYPE_CHECKING:
    from vnsframe_baselines.abrac import Abrac
    from vnsframe_baselines.backbone import Backbone
    from vnsframe_baselines.cigc import Cigc
    from vnsframe_baselines.nhca import Nhca

__all__ = ["Abrac", "Backbone", "Cigc", "Nhca"]
__getattr__, __dir__ = lazy.exports(__name__, {name.lower(): [name] for name in __all__})
