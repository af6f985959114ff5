# Part of the executable only, not of the library.

# The shared libarchive brings a dozen libraries with it, which every command would wait for. Of the
# static one, only the formats that are used are linked, and they need no more than these.
libarchive_needs = ['acl', 'bz2', 'lzma', 'nettle', 'z', 'zstd']
libarchive = []
foreach name : ['archive'] + libarchive_needs
  libarchive += cc.find_library(name, static: true, required: false)
endforeach
if not cc.links(
  '''#include <archive.h>
  int main(void) {
    struct archive *archive = archive_write_disk_new();
    return archive_read_support_format_zip(archive) + archive_read_support_filter_zstd(archive);
  }''',
  dependencies: libarchive,
  name: 'static libarchive',
)
  # The wheels' static libraries are in a folder that only the linker searches.
  libarchive = [libraries['libarchive']]
  foreach name : libarchive_needs
    libarchive += cc.find_library(name, required: false)
  endforeach
endif

bundle_sources = files(
  'build.c',
  'build_junit.c',
  'build_progress.c',
  'build_render.c',
  'keys.c',
  'fetch/checkout.c',
  'fetch/fetch.c',
  'fetch/render.c',
  'install/clean.c',
  'install/module_file.c',
  'install/module_plan.c',
  'install/prefix.c',
  'install/provenance.c',
  'install/stamp.c',
  'run/bundle.c',
  'run/commands.c',
  'run/file_list.c',
  'run/progress.c',
  'run/saved.c',
  'run/status.c',
  'run/store.c',
  'schedule/here.c',
  'schedule/slurm.c',
  'steps/after_install.c',
  'steps/audit.c',
  'steps/build.c',
  'steps/check.c',
  'steps/commands.c',
  'steps/easyblocks.c',
  'steps/finish.c',
  'steps/layer.c',
  'steps/needs.c',
  'steps/seal.c',
  'steps/step.c',
  'steps/variables.c',
  'unpack/patch.c',
  'unpack/unpack.c',
)
