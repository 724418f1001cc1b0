"""VS Code Copilot Chat."""
