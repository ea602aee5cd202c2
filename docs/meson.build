install_man('man/emufs.1', 'man/emufs-mcp.1')

# Laid out as in the source, so that links between the pages work.
manual = get_option('datadir') / 'doc/emufs'
install_data('../README.md', install_dir: manual)
install_subdir('.', install_dir: manual / 'docs', strip_directory: true,
               exclude_directories: 'man', exclude_files: 'meson.build')
