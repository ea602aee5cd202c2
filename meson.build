project(
  'emufs', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'buildtype=debugoptimized', 'warning_level=2'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  '-DEMUFS_VERSION="@0@"'.format(meson.project_version()),
  language: 'c',
)

# For the product's sources; tests get the default warnings.
strict = cc.get_supported_arguments(
  '-Wconversion', '-Wshadow', '-Wformat=2', '-Wvla', '-Wundef', '-Wwrite-strings',
  '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wpointer-arith', '-Wimplicit-fallthrough',
)

glib = dependency('glib-2.0', version: '>=2.68', include_type: 'system')
cjson = dependency('libcjson', include_type: 'system')
zlib = dependency('zlib', include_type: 'system')
libelf = dependency('libelf', include_type: 'system')
libdw = dependency('libdw', include_type: 'system')
png = dependency('libpng', include_type: 'system')

# Debian 12 ships a static archive under an odd name, and no pkg-config file.
rcheevos = dependency('', required: false)
if not get_option('rcheevos').disabled() and cc.has_header('rcheevos/rc_consoles.h')
  foreach name : ['rcheevos', ':rcheevoslib.a']
    if not rcheevos.found() and cc.has_function('rc_console_memory_regions', args: '-l' + name)
      rcheevos = declare_dependency(compile_args: '-DHAVE_RCHEEVOS', link_args: '-l' + name)
    endif
  endforeach
endif
assert(rcheevos.found() or not get_option('rcheevos').enabled(), 'librcheevos was not found')
summary('librcheevos', rcheevos.found(), bool_yn: true)

# Only the built-in emulator's child program needs these. Debian keeps libretro.h in a subfolder.
builtin_missing = []
builtin_needs = []
if not get_option('builtin').disabled()
  builtin_needs += dependency('libzip', required: false, include_type: 'system')
  builtin_missing += builtin_needs[-1].found() ? [] : 'libzip (libzip-dev)'
  libretro_flags = '-idirafter' + get_option('libretro_include')
  builtin_needs += declare_dependency(compile_args: libretro_flags)
  if not cc.has_header('libretro.h', args: libretro_flags)
    builtin_missing += 'libretro.h (retroarch-dev)'
  endif
endif
builtin = not get_option('builtin').disabled() and builtin_missing.length() == 0
builtin_cure = 'install ' + ' and '.join(builtin_missing)
if get_option('builtin').disabled()
  builtin_cure = 'set -Dbuiltin=enabled'
endif
assert(builtin or not get_option('builtin').enabled(), 'For the built-in emulator, ' + builtin_cure)
summary('built-in emulator', builtin ? 'YES' : 'NO: ' + builtin_cure)

subdir('docs')
subdir('nci')
subdir('fs')
subdir('mcp')

# Declared here so that the programs land at the top of the build folder.
emufs = executable(
  'emufs', fs_sources,
  include_directories: 'fs',
  c_args: strict + ['-DFUSE_USE_VERSION=35'],
  dependencies: [nci, dependency('fuse3', version: '>=3.5', include_type: 'system')],
  install: true,
)
emufs_mcp = executable(
  'emufs-mcp', 'mcp/main.c', 'mcp/transport.c',
  c_args: mcp_flags,
  dependencies: mcp,
  install: true,
)
if builtin
  emufs_host = executable(
    'emufs-host', host_sources,
    c_args: strict,
    dependencies: [lr_content, cc.find_library('dl', required: false)],
    install: true,
    install_dir: host_folder,
  )
endif

foreach program : ['emufs', 'emufs-mcp']
  install_data('scripts/completion.bash', rename: program,
               install_dir: get_option('datadir') / 'bash-completion/completions')
endforeach

if get_option('tests')
  subdir('tests')
elif get_option('fuzz')
  subdir('tests/fuzz')
endif
