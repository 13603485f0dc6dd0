"""How much of a file is read. Past a limit the file is refused, before it can use up the memory."""

# In characters, after a gzipped file is unpacked.
MAX_LINE = 32_000_000
MAX_CSV_RECORD = 8_000_000
MAX_JSON_DOCUMENT = 64_000_000
MAX_RASA_FILE = 16_000_000
MAX_PAGE = 4_000_000  # Markdown or HTML
MAX_WHOLE_TEXT = 128_000_000  # any other file that is read whole, such as labelled rows

# In bytes. A compressed file may unpack to the larger of these two.
MAX_UNPACKED_RATIO = 100
ALWAYS_UNPACKED = 32_000_000
MAX_UNPACKED = 2_000_000_000  # for a workbook, and for a workbook or Parquet file in gzip or from a pipe
MAX_SHARED_STRINGS = 256_000_000  # a workbook's table of texts, which is held in memory

MAX_DEPTH = 50  # of YAML and XML
MAX_YAML_NODES = 1_000_000

# Excel's own limits.
MAX_SHEET_ROWS = 1_048_576
MAX_SHEET_COLUMNS = 16_384
MAX_CELL = 32_767  # UTF-16 code units


def most_unpacked(packed_size: int) -> int:
    return max(ALWAYS_UNPACKED, MAX_UNPACKED_RATIO * packed_size)
