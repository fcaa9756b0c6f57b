{tenure/array tenure.array/read-array
 tenure/complex tenure.array/read-complex
 tenure/scalar tenure.array/read-scalar}
