add_extension(_tiles relsvm/native/tiles relsvm)
