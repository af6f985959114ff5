# Finds the compiler and the libraries, or names all that is missing and how to get it.
# Each row is a name, then its packages in Debian and in Fedora.
missing = []
has_compiler = add_languages('c', native: false, required: false)
if not has_compiler
  missing += [['a C compiler', 'gcc libc6-dev', 'gcc']]
endif
has_pkg_config = find_program('pkg-config', 'pkgconf', required: false).found()
if not has_pkg_config
  missing += [['pkg-config', 'pkg-config', 'pkgconf-pkg-config']]
endif

libraries = {}
foreach row : [
  ['libarchive', 'libarchive-dev libacl1-dev libbz2-dev liblzma-dev nettle-dev', 'libarchive-devel'],
  ['libmd', 'libmd-dev', 'libmd-devel'],
  ['libxxhash', 'libxxhash-dev', 'xxhash-devel'], # Only its header is used.
  ['libzstd', 'libzstd-dev', 'libzstd-devel'],
  ['yaml-0.1', 'libyaml-dev', 'libyaml-devel'],
  ['zlib', 'zlib1g-dev', 'zlib-devel'],
]
  libraries += {row[0]: dependency(row[0], method: 'pkg-config', required: false)}
  is_needed = is_linux or row[0] not in ['libarchive', 'libmd']
  missing += libraries[row[0]].found() or not is_needed ? [] : [row]
endforeach

has_libiberty = false
if has_compiler
  cc = meson.get_compiler('c')
  libraries += {'libiberty': cc.find_library('iberty', required: false)}
  has_header = cc.has_header('libiberty/demangle.h') or cc.has_header('demangle.h')
  has_libiberty = has_header and libraries['libiberty'].found()
endif
if not has_libiberty
  missing += [['libiberty', 'libiberty-dev', 'binutils-devel']]
endif

if missing.length() > 0
  names = []
  debian = []
  fedora = []
  foreach row : missing
    names += row[0]
    debian += row[1]
    fedora += row[2]
  endforeach
  error(
    '\n'.join(
      [
        'to build torchready, install what was not found: ' + ', '.join(names),
        '  Debian, Ubuntu:          apt-get install ' + ' '.join(debian),
        '  Fedora, RHEL with EPEL:  dnf install ' + ' '.join(fedora),
        'A wheel of torchready needs none of these.',
      ],
    ),
  )
endif
