nci_sources = []
foreach folder : ['base', 'model', 'emulator', 'backends', 'features']
  subdir(folder)
endforeach

bridge_folder = get_option('prefix') / get_option('datadir') / 'emufs'
install_data('backends/bizhawk/bridge.lua', install_dir: bridge_folder)

nci_library = static_library(
  'nci', nci_sources,
  c_args: strict + lr_flags + ['-DBIZHAWK_BRIDGE="@0@"'.format(bridge_folder / 'bridge.lua')],
  dependencies: [glib, cjson, zlib, libelf, libdw, png, rcheevos,
                 cc.find_library('m'), dependency('threads')],
)
nci = declare_dependency(
  link_with: nci_library,
  include_directories: '.',
  dependencies: [glib, cjson],
)

# Apart, so that emufs and emufs-mcp do not load libzip, and the libcrypto that it brings.
if builtin
  lr_content = declare_dependency(
    link_with: static_library('lr_content', lr_content_sources, c_args: strict,
                              dependencies: [nci, zlib, builtin_needs]),
    dependencies: [nci, builtin_needs],
  )
endif
