"""The limits of one device, installed or not."""

from typing import NamedTuple


class Profile(NamedTuple):
    """A limit of None is unknown, and stays unchecked."""

    name: str
    is_target: bool = False
    device: str = ""
    driver: str = ""
    source: str = ""
    note: str = ""
    groups: tuple[str, ...] = ()
    version: tuple[int, int] | None = None

    # Each of these answers the query CL_DEVICE_<NAME>.
    max_work_group_size: int | None = None
    max_work_item_sizes: tuple[int, ...] | None = None
    max_constant_buffer_size: int | None = None
    max_constant_args: int | None = None
    local_mem_size: int | None = None
    max_parameter_size: int | None = None
    max_mem_alloc_size: int | None = None
    mem_base_addr_align: int | None = None  # in bits
    address_bits: int | None = None
    image2d_max_width: int | None = None
    image2d_max_height: int | None = None
    image3d_max_width: int | None = None
    image3d_max_height: int | None = None
    image3d_max_depth: int | None = None
    image_max_array_size: int | None = None
    image_max_buffer_size: int | None = None
    non_uniform_work_group_support: bool | None = None
    max_work_group_size_amd: int | None = None  # what reqd_work_group_size lifts the maximum to

    # Vendor behaviour that no query reveals.
    vendor: str = ""
    max_global_size: int | None = None
    global_size_note: str = ""  # what the driver does past that size
    local_mem_reserved: int = 0  # bytes of local memory that the driver keeps ahead of __local arguments
    omits_local_variables: bool = False  # from CL_KERNEL_LOCAL_MEM_SIZE
    kernel_limit_is_advice: bool = False  # the driver may run groups over CL_KERNEL_WORK_GROUP_SIZE

    def group_limit(self, has_required_size: bool) -> int | None:
        """The most work-items in a group of a kernel with, or without, reqd_work_group_size."""
        if has_required_size and (self.max_work_group_size_amd or self.vendor == "AMD"):
            return self.max_work_group_size_amd
        return self.max_work_group_size
