"""Pure functions over one parsed text. They hold no word list, so they work in any language."""
