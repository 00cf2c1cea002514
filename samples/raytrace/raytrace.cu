/* Usage: raytrace [FILE.ppm [WIDTH]]
 *
 * A scene of vectors, strings and smart pointers goes to the GPU in one line. It is rendered there
 * from two places, and each picture is compared with the CPU's. The second is written to the file.
 *
 * The host backend runs no kernel. So with DEEPCOPY_BACKEND=host, the CPU renders from the copy. */
#include "build.cuh"
#include "trace.cuh"

#include <cstdio>
#include <cstdlib>
#include <cstring>

DC_GENERATE(Scene);
#include "raytrace.dc.h"

/* Test runners read this exit status as "skipped". */
constexpr int exit_no_gpu = 77;

__global__ void render(Scene *scene)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < scene->picture.width && y < scene->picture.height)
        render_pixel(*scene, x, y);
}

static void render_on_gpu(Scene *copy, const Picture &picture)
{
    render<<<dim3((picture.width + 7) / 8, (picture.height + 7) / 8), dim3(8, 8)>>>(copy);
    if (cudaError_t error = cudaGetLastError())
        throw std::runtime_error(cudaGetErrorString(error));
}

static void render_on_cpu(Scene *scene)
{
    for (int y = 0; y < scene->picture.height; y++)
        for (int x = 0; x < scene->picture.width; x++)
            render_pixel(*scene, x, y);
}

/* The two round differently, so a ray along an edge may fall on either side of it. */
static void compare(const Picture &picture, const Picture &expected)
{
    size_t different = 0;
    for (size_t i = 0; i < picture.pixels.size(); i++) {
        Pixel a = picture.pixels[i], b = expected.pixels[i];
        different += abs(a.red - b.red) + abs(a.green - b.green) + abs(a.blue - b.blue) > 6;
    }
    printf("looking at \"%s\": %zu of %zu pixels differ from the CPU's\n", picture.subject.data(),
           different, picture.pixels.size());
    if (different > picture.pixels.size() / 200 || picture.subject != expected.subject)
        throw std::runtime_error("that is not the same picture");
}

static void write_ppm(const Picture &picture, const char *path)
{
    FILE *file = fopen(path, "wb");
    bool written = file && fprintf(file, "P6\n%d %d\n255\n", picture.width, picture.height) > 0 &&
                   fwrite(picture.pixels.data(), picture.pixels.size() * sizeof(Pixel), 1, file);
    if (!file || fclose(file) != 0 || !written)
        throw std::runtime_error(std::string("can't write ") + path);
    printf("wrote %s\n", path);
}

static void run(const char *path, int width)
{
    const char *backend = getenv("DEEPCOPY_BACKEND");
    const bool on_gpu = !backend || strcmp(backend, "host") != 0;
    Scene scene = make_scene(width, width * 5 / 8);
    dc::mirror<Scene> mirror(scene);

    for (Camera camera : {scene.camera, Camera{{1.2f, 2.8f, 7.2f}, {0.2f, 0.7f, 0.3f}}}) {
        scene.camera = camera;
        render_on_cpu(&scene);
        const Picture expected = scene.picture;
        std::fill(scene.picture.pixels.begin(), scene.picture.pixels.end(), Pixel{});
        scene.picture.subject = {};

        mirror.send(scene.camera);
        if (on_gpu)
            render_on_gpu(mirror.get(), scene.picture);
        else
            render_on_cpu(mirror.get());
        mirror.fetch(scene.picture);
        compare(scene.picture, expected);
    }
    write_ppm(scene.picture, path);
}

int main(int argc, char **argv)
{
    const int width = argc > 2 ? atoi(argv[2]) : 800;
    if (argc > 3 || width < 16 || width > 16384) {
        fprintf(stderr, "usage: raytrace [FILE.ppm [WIDTH]], with a width from 16 to 16384\n");
        return 2;
    }
    try {
        run(argc > 1 ? argv[1] : "raytrace.ppm", width);
        return 0;
    } catch (const dc::error &error) {
        fprintf(stderr, "%s\n", error.what());
        return error.status() == DC_ERR_NO_DEVICE ? exit_no_gpu : 1;
    } catch (const std::exception &error) {
        fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
