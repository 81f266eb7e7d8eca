"""The manual. Its one program is `generate`."""
