core_sources += files(
  'arena.c',
  'damage.c',
  'dotted.c',
  'error.c',
  'map.c',
  'platform.c',
  'source.c',
  'str.c',
  'suggest.c',
  'text.c',
  'url.c',
  'utf8.c',
  'vec.c',
  'warnings.c',
)
core_sources += files(os_layer == 'linux' ? 'str_search_gnu.c' : 'str_search_plain.c')
