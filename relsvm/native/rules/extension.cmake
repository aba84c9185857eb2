add_extension(_rules relsvm/native/rules relsvm)
