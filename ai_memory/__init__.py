"""Long-term memory for chatbots."""
