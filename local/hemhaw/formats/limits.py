"""The limits on users' input, all well above real use. docs/limits.md lists them."""

MIB = 2**20

MAX_SETTINGS_BYTES = MIB  # conf files and filler lists
MAX_TIMED_TRANSCRIPT_BYTES = 64 * MIB  # for restore, which keeps every word's place in the file
MAX_LABEL_BYTES = 256 * MIB  # TextGrid, ELAN and JSON, which take many times their size to parse
MAX_TEXT_BYTES = 1024 * MIB  # any other text file
MAX_UNPACKED_BYTES = 256 * 1024 * MIB  # a corpus's archive
MAX_INSERT_CHARACTERS = 20_000_000

LONGEST_TIME = 10**7  # seconds, about four months
LONGEST_GAP_SECONDS = 4 * 3600  # in a sound track's timestamps; a damaged one could call for years of silence
MAX_CHANNELS = 64  # of all the tracks of a file
LOWEST_RATE, HIGHEST_RATE = 4000, 768000
MOST_OVERLAPS = 20  # of a detection or a reference filler with the other kind, on average over a recording
MOST_CLIPS = 5000  # on a report's page
