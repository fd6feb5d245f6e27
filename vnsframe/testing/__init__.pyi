from .contracts import check_component as check_component
