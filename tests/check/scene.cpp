// Containers know their own sizes, so dccheck is to warn only of `handles` and `pixels`.
#include "scene.dc.h"

int main()
{
    Scene scene;
    scene.roomy.reserve(1000);
    scene.roomy.resize(3);
    scene.empty.reserve(1000);
    scene.name.reserve(1000);
    scene.name = "short";
    scene.title = "local";
    scene.material = std::make_shared<Material>();
    scene.unset = reinterpret_cast<std::uintptr_t>(&scene);
    scene.unset.reset();
    scene.handles = {0, reinterpret_cast<std::uintptr_t>(scene.roomy.data())};
    scene.width = 5;
    scene.height = 3;
    scene.pixels = std::make_unique<float[]>(15);

    dc_mirror *mirror;
    dc_status status = dc_to_device(DC_ROOT(Scene, &scene, 1), nullptr, &mirror);
    if (status == DC_ERR_NO_DEVICE)
        return 77;
    for (int step = 0; step < 3 && !status; step++) {
        scene.roomy.push_back(1);
        scene.title += "title";
        status = dc_update_device(mirror);
        status = status ? status : dc_to_host(mirror);
    }
    dc_release(mirror);
    return status;
}
