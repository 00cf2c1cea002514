/* Writes every slot of an arena from the table that came with it. A block takes a tile. */
#include "kernels.h"

static __global__ void relocate(dci_relocation r)
{
    for (uint64_t tile = blockIdx.x; tile < r.tile_count; tile += gridDim.x)
        for (uint64_t i = r.tiles[tile] + threadIdx.x; i < r.tiles[tile + 1]; i += blockDim.x)
            dci_relocate_slot(&r, tile, r.slots[i]);
}

cudaError_t dci_launch_relocate(dci_relocation relocation, cudaStream_t stream)
{
    const uint64_t blocks = relocation.tile_count < 8192 ? relocation.tile_count : 8192;
    return dci_launch(relocate, blocks, 256, stream, relocation);
}
