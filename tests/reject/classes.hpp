#pragma once
#include <deepcopy/annotate.h>

struct Shape {
    virtual int corners() const;
};

struct Square : Shape {
    int *sides DC_COUNT(4);
};

struct Owner {
    ~Owner();
    int *values, count;
};

template <class T> struct Vector3 {
    Vector3(const Vector3 &);
    T x, y, z;
};

template <class T> struct Waived {
    ~Waived();
    Vector3<T> position;
    T *trail;
};
DC_BITWISE(Waived);

struct Scene {
    Owner owner;
    Vector3<float> position;
    Waived<float> waived;
    Shape *shape DC_ONE;
    int &count;
    unsigned ready : 1 DC_HOST;
};

DC_GENERATE(Owner);
DC_GENERATE(struct Missing);
DC_BITWISE(int);
DC_FIELD(Vector3, w, DC_HOST);
