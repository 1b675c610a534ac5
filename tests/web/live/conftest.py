from support.search_engines import engines
from support.search_services import services

__all__ = ["engines", "services"]
