#pragma once
#include <deepcopy/annotate.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

struct Material {
    char shine;
};

struct Scene {
    std::vector<float> roomy, empty;
    std::string name, title;
    std::shared_ptr<Material> material, none;
    std::optional<std::uintptr_t> unset;
    std::vector<std::uintptr_t> handles;
    int width, height;
    std::unique_ptr<float[]> pixels DC_COUNT(width);
};
