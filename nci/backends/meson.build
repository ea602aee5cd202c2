nci_sources += files(
)
subdir('bizhawk')
subdir('retroarch')
