# For an installation in PREFIX: PKG_CONFIG_PATH=PREFIX/lib/pkgconfig make
FC = mpifort
CC = mpicc
FFLAGS = -O2
CFLAGS = -O2

all: charges diffusion diffusion-c overlap

%: %.f90
	$(FC) $(FFLAGS) $< -o $@ $(shell pkg-config --cflags --libs halocart-fortran)

diffusion-c: diffusion.c
	$(CC) $(CFLAGS) $< -o $@ $(shell pkg-config --cflags --libs halocart)
