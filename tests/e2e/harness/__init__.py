"""What the end-to-end tests stand on: real programs, built servers and the official MCP client."""
