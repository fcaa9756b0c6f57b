{tenure/array tenure.array/read-array
 tenure/scalar tenure.array/read-scalar}
