add_extension(_rules relsvm/native/rules relsvm
              relsvm/native/thread_pool.cpp relsvm/native/brackets.cpp)
