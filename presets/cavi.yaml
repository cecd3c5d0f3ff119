# CaVI, fetched from its authors unless data.source names a copy.
data: {name: cavi}
