/* DEEPCOPY_LOG has one line for an MPI call, and none for the images that it makes. */
#include "ranks.h"

#include <unistd.h>

static void one_line_for_each_call(void)
{
    FILE *log = tmpfile();
    const int real_stderr = dup(STDERR_FILENO);
    REQUIRE(log && real_stderr >= 0 && setenv("DEEPCOPY_LOG", "1", 1) == 0);
    REQUIRE(dup2(fileno(log), STDERR_FILENO) >= 0);
    dc_graph *shared, *passed;
    dc_status status = dc_mpi_bcast(net_from(0, 1), 0, WORLD, NULL, &shared);
    dc_status ring = dc_mpi_sendrecv(net_of(2), (rank + 1) % RANKS, 0, DC_TYPE(Net), MPI_ANY_SOURCE,
                                     0, WORLD, NULL, NULL, &passed);
    (void)dc_mpi_send(net_of(3), 0, 0, MPI_COMM_NULL, NULL);
    REQUIRE(dup2(real_stderr, STDERR_FILENO) >= 0 && close(real_stderr) == 0);
    REQUIRE(unsetenv("DEEPCOPY_LOG") == 0 && status == DC_OK && ring == DC_OK);
    use_up(shared, 1);
    use_up(passed, 2);

    void *image;
    size_t bytes;
    REQUIRE(dc_serialize(net_of(1), NULL, &image, &bytes) == DC_OK);
    free(image);
    const char *const calls[] = {"bcast", "sendrecv", "send"};
    const size_t sizes[] = {bytes, 2 * bytes, 0};
    char line[256], start[128];
    rewind(log);
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        (void)snprintf(start, sizeof start,
                       "deepcopy: dc_mpi_%s Net: %zu bytes, 0 copies, 0 kernels, MPI, ", calls[i],
                       sizes[i]);
        REQUIRE(fgets(line, sizeof line, log) && strstr(line, start) == line);
    }
    REQUIRE(strstr(line, "failed with DC_ERR_ARGUMENT") && !fgets(line, sizeof line, log));
    (void)fclose(log);
}

void test_log(void)
{
    run_case(one_line_for_each_call);
}
