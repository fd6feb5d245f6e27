from .abrac import Abrac as Abrac
from .backbone import Backbone as Backbone
from .cigc import Cigc as Cigc
from .nhca import Nhca as Nhca
