"""MCP servers: reading their file, staying connected, and offering their tools."""
