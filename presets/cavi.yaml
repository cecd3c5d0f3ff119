# CaVI, fetched from its authors unless data.source names a copy.
include: real
data: {name: cavi, photos: auto}
