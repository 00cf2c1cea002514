#include <deepcopy/annotate.h>

#include <string>
#include <vector>

struct Shape {
    virtual int corners() const;
};

struct Owner {
    ~Owner();
    int *value DC_ONE;
};

struct Scene {
    std::vector<float> weights;
    std::string *title DC_ONE;
    Shape *shape DC_ONE;
    int &count;
};
