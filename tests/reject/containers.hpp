#pragma once
#include <deepcopy/annotate.h>

#include <array>
#include <map>
#include <memory>
#include <memory_resource>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct Hidden;

struct Others {
    std::vector<bool> flags;
    std::map<int, int> index;
    std::pmr::vector<int> pooled;
    std::unique_ptr<int, void (*)(int *)> custom;
    std::weak_ptr<int> parent;
    std::mutex lock;
    std::string_view view;
    std::unique_ptr<Hidden> hidden;
    std::vector<std::map<int, char>> inner;
};
DC_GENERATE(Others);

struct Named {
    std::string name;
};

struct Words {
    int n;
    std::vector<float *> bare;
    std::array<float *, 2> fixed;
    std::vector<float **> few DC_COUNT(n);
    std::unique_ptr<float[]> unsized;
    std::vector<float> counted DC_COUNT(n);
    std::unique_ptr<float> single DC_COUNT(n);
    std::vector<float *> many DC_COUNT(n, n);
    std::vector<float> raw DC_RAW;
    Named covered DC_RAW;
    std::unique_ptr<float[]> referred DC_REF;
    std::vector<Named> out DC_OUT;
    std::optional<int> in DC_IN;
    std::vector<char> retyped DC_AS(int);
    std::vector<float *> misspelt DC_COUNT(size);
    std::vector<float *> early DC_COUNT(dc_j);
    std::vector<int *> tagged DC_ONE DC_TAGGED(1);
    std::shared_ptr<void> untyped;
    std::vector<float> *replaced DC_ONE DC_OUT DC_AS(Named);
    std::vector<int> sizes DC_HOST;
    float *after DC_COUNT(sizes.size());
};

DC_FIELD(std::vector<long *>, data, DC_ONE);
DC_GENERATE(std::vector<bool>);
DC_GENERATE(std::unique_ptr<int[]>);
DC_FIELD(std::pair<int *, int>, first, DC_ONE);
