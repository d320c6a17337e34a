#!/usr/bin/env python
"""The same commands as `ai-memory`."""

from ai_memory.cli import main

if __name__ == "__main__":
    main()
