add_extension(_rules relsvm/native/rules relsvm/kernels
              relsvm/native/thread_pool.cpp relsvm/native/brackets.cpp)
