"""Excel workbooks. Saving through a spreadsheet library would lose charts and more, so changed cells are patched."""
