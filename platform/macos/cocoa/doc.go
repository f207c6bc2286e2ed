// Package cocoa calls Apple's frameworks without cgo. Call [Bind] first, and work inside a [Pool].
//
// One rule of ownership holds throughout: an [Object] lives until its pool ends. What a Create,
// Copy, new or alloc call returns is handed to the pool at once, with [Object.Own], and what must
// outlive the pool is retained.
package cocoa
