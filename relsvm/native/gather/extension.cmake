add_extension(_gather relsvm/native/gather relsvm)
