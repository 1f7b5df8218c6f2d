const vec3 GRAVITY = vec3(0, -9.81, 0);
