add_extension(_partial relsvm/native/partial relsvm)
