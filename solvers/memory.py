"""How much memory a solver can count on."""

import os


def usable_memory() -> float:
    """In bytes: the least of the machine's, the container's and this process's limit."""
    if os.name != "posix":
        return float("inf")
    import resource

    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    if (address_space := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
        limits.append(address_space)
    container_limit = "/sys/fs/cgroup/memory.max"
    if os.access(container_limit, os.R_OK):
        with open(container_limit) as file:
            limits += [int(word) for word in file.read().split() if word.isdigit()]
    return min(limits)
