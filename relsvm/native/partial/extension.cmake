set(shared assignment brackets forest link_graph maximum mean pairwise thread_pool)
list(TRANSFORM shared REPLACE ".+" "relsvm/native/\\0.cpp")
add_extension(_partial relsvm/native/partial relsvm ${shared})
