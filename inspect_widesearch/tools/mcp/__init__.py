"""This package reads a user's file of MCP servers, stays connected to them, and offers their tools."""
