from support.search_services import duckduckgo, services

__all__ = ["duckduckgo", "services"]
