#include <iostream>
#include "clipper2/clipper.h"

using namespace Clipper2Lib;

int main() {
    const int64_t x = 453054451, y = 433253797;
    Path64 triangle{{int64_t(0), int64_t(0)}, {x, y}, {3 * x, 3 * y}, {3 * x, int64_t(0)}};
    Path64 trimmed = TrimCollinear(triangle);
    std::cout << trimmed.size() << " corners\n";
    return trimmed.size() != 3;
}
