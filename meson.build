project(
  'torchready',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=c17', 'warning_level=3', 'buildtype=release'],
)

is_linux = host_machine.system() == 'linux'
os_layer = is_linux and not get_option('plain_posix') ? 'linux' : 'posix'
if host_machine.system() == 'windows'
  os_layer = 'windows'
endif

subdir('scripts/prerequisites')
add_project_arguments(
  host_machine.system() == 'darwin' ? '-D_DARWIN_C_SOURCE' : '-D_GNU_SOURCE',
  '-DTORCHREADY_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments(
    '-Wconversion',
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wvla',
    '-Wwrite-strings',
    # Leaving out trailing fields is how optional ones are written.
    '-Wno-missing-field-initializers',
  ),
  language: 'c',
)

# Each folder adds its files and the libraries that it needs.
core_sources = []
core_dependencies = []
subdir('src/base')
subdir('src/os')
subdir('src/formats')
subdir('src/packaging')
subdir('src/net')
subdir('src/gpu')
subdir('src/binary')
subdir('src/sheet')
subdir('src/catalog')
subdir('src/machine')
subdir('src/model')
subdir('src/python')
subdir('src/project')
subdir('src/installed')
subdir('src/online')
subdir('src/inputs')
subdir('src/rules')
subdir('src/advice')
subdir('src/check')
subdir('src/report')
subdir('src/extension')
if is_linux
  subdir('src/bundle')
  subdir('src/forkcheck')
endif
subdir('src/cli')
subdir('src/library')

source_root = include_directories('src')
core_library = static_library(
  'core',
  core_sources,
  include_directories: source_root,
  dependencies: core_dependencies,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
core = declare_dependency(
  link_with: core_library,
  include_directories: source_root,
  dependencies: core_dependencies,
)

# The executable takes everything but glibc statically where it can: it then runs wherever it is
# copied, and starts sooner.
static_dependencies = []
foreach name : ['z', 'zstd', 'yaml', 'iberty', 'md']
  static_dependencies += cc.find_library(name, static: true, required: false)
endforeach
torchready = executable(
  'torchready',
  cli_sources,
  program_resources,
  objects: core_library.extract_all_objects(recursive: true),
  include_directories: source_root,
  dependencies: [static_dependencies, is_linux ? libarchive : [], core_dependencies],
  link_args: is_linux ? cc.get_supported_link_arguments('-no-pie') : [],
  install: true,
)

if get_option('wheel')
  subdir('python')
elif is_linux
  # Defined here so that it is built beside the executable, which it runs to probe.
  public_headers = include_directories('include')
  exports = meson.current_source_dir() / 'src/library/exports.map'
  shared = shared_library(
    'torchready',
    library_sources,
    check_command_sources,
    include_directories: public_headers,
    dependencies: core,
    gnu_symbol_visibility: 'hidden',
    link_args: '-Wl,--version-script=' + exports,
    link_depends: exports,
    version: meson.project_version(),
    install: true,
  )
  products = [torchready, shared]
  if meson.can_run_host_binaries()
    products += custom_target(
      output: 'man1',
      command: [torchready, 'man', '--output-dir', '@OUTPUT@'],
      install: true,
      install_dir: get_option('mandir'),
    )
  endif
  alias_target('products', products)
  install_data(
    completion_scripts,
    rename: [
      'bash-completion/completions/torchready',
      'zsh/site-functions/_torchready',
      'fish/vendor_completions.d/torchready.fish',
    ],
    install_dir: get_option('datadir'),
  )
  libtorchready = declare_dependency(link_with: shared, include_directories: public_headers)
  install_headers('include/torchready.h')
  import('pkgconfig').generate(
    shared,
    description: 'Tells whether a PyTorch stack will run on a machine, without initializing CUDA',
  )
endif

if get_option('tests')
  subdir('tests')
endif
